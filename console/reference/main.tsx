import { render } from "preact";
import "../common/base.css";
import { App } from "./app.tsx";
import "./reference.css";

render(<App />, document.body);
