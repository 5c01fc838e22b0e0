// What every part of the page uses. Users' text enters the page only as text nodes.
"use strict";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (text, onclick, properties) => element("button", { onclick, ...properties }, text);
const range = (count) => Array.from({ length: count }, (_, at) => at);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

// A cell as it is shown. Downloads keep every digit.
function shown(cell) {
  if (cell === null || cell === undefined) return "–";
  if (typeof cell !== "number" || Number.isInteger(cell)) return String(cell);
  return String(Number(cell.toPrecision(6)));
}

// A test for texts that hold every word of the query, whatever the case and accents.
function matcher(query) {
  const simple = (text) =>
    text
      .normalize("NFD")
      .replace(/\p{Mn}/gu, "")
      .toLowerCase();
  const words = simple(query).split(/\s+/);
  return (text) => {
    const simplified = simple(text);
    return words.every((word) => simplified.includes(word));
  };
}

function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: `${document.body.dataset.name}${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// As in daskmux's exports, an apostrophe keeps a spreadsheet from running text as a formula.
function csv(header, rows) {
  const field = (cell) =>
    typeof cell === "string"
      ? `"${cell.replace(/^'*[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`
      : (cell ?? "");
  return `\ufeff${[header, ...rows].map((row) => row.map(field).join(",")).join("\r\n")}\r\n`;
}

function unpacked(script) {
  const packed = atob(script.textContent);
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = packed.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": "text/javascript; charset=utf-8" } });
}
