// A row stays if it holds every word of the query, whatever the case and accents.
const plain = (text) => text.normalize("NFD").replace(/\p{Mn}/gu, "").toLowerCase();

for (const section of document.querySelectorAll(".searchable")) {
  const rows = [...section.querySelectorAll("tbody tr")];
  const texts = rows.map((row) => plain([...row.cells].map((cell) => cell.textContent).join(" ")));
  const input = section.querySelector("input");
  const filter = () => {
    const words = plain(input.value).split(/\s+/);
    rows.forEach((row, at) => (row.hidden = !words.every((word) => texts[at].includes(word))));
    const shown = rows.filter((row) => !row.hidden).length;
    section.querySelector("output").value = `${shown} of ${rows.length} rows`;
  };
  input.addEventListener("input", filter);
  filter();
}
