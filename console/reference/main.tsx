import { render } from "preact";
import "../common/base.css";

render(<h1>Rostrum API reference</h1>, document.body);
