import { render } from "preact";
import "../common/base.css";

render(<h1>Rostrum console</h1>, document.body);
