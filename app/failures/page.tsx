import { callsPage } from "../_view/calls-page";

export default callsPage({ title: "Failures", none: "No call has failed.", failed: true });
