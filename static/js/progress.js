// The pages "Your progress" and "Your private link".

import { copyField } from "./copy.js";
import { all, byId } from "./dom.js";
import { notify } from "./messages.js";

for (const time of all("time")) {
  const date = new Date(time.getAttribute("datetime") ?? "");
  time.textContent = date.toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });
}

const link = document.getElementById("link");
if (link instanceof HTMLInputElement) {
  // Behind a proxy, the server may not know that this page came over HTTPS.
  if (link.value.startsWith(`http://${location.host}/`)) link.value = link.value.replace("http:", location.protocol);
  byId("copy").addEventListener("click", () => {
    notify(copyField(link) ? "Copied." : "The link is selected. Copy it with your keyboard.");
  });
}
