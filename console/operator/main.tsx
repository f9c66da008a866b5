import { render } from "preact";
import "../common/base.css";
import { App } from "./app.tsx";
import "./shell.css";
import "./forms.css";
import "./data.css";

render(<App />, document.body);
