import { render } from "preact";
import "../common/base.css";

render(<h1>Leaderboard</h1>, document.body);
