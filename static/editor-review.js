// A draft has served its purpose once it is submitted. If that is refused, the review page still holds it.

import { dropDraft } from "./editor-draft.js";

const button = document.querySelector("button[data-draft]");
button?.addEventListener("click", () => dropDraft(button.getAttribute("data-draft") ?? ""));
