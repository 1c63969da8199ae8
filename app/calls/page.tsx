import { callsPage } from "../_view/calls-page";

export default callsPage({ title: "Calls", none: "No calls yet." });
