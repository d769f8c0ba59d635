// Draws what src/page.ts sends.
const host = acquireVsCodeApi();
let drawn;

function element(name, textContent) {
  return Object.assign(document.createElement(name), { textContent });
}

addEventListener("message", ({ data: { version, subject, html, state, buttons } }) => {
  document.querySelector("header").textContent = subject;
  document.querySelector("main").innerHTML = html;
  document.querySelector("[role=status]").textContent = state;
  if (version === drawn) return; // a button that is replaced loses its click
  drawn = version;
  document.querySelector("footer").replaceChildren(
    ...buttons.map(({ title, line }, index) => {
      const row = element("div");
      const button = row.appendChild(element("button", title));
      button.onclick = () => host.postMessage({ version, index });
      if (line) row.append(element("code", line));
      return row;
    }),
  );
});
host.postMessage("ready");
