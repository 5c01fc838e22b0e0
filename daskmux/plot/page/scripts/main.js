// Fills the page: the tables at once, and then the figures from the top.

async function start() {
  for (const section of document.querySelectorAll(".result-table")) {
    const { title, header, rows } = JSON.parse(section.querySelector("script").textContent);
    section.append(new DataTable(title, header, rows).root);
  }
  for (const code of document.querySelectorAll("pre[data-file]")) {
    const ending = `.${code.dataset.file}`;
    code.after(button(`Save as ${ending}`, () => download(ending, `${code.textContent}\n`)));
  }

  const views = [];
  for (const root of document.querySelectorAll("figure")) {
    views.push(new FigureView(root, await unpacked(root.querySelector("script")).json()));
    await views.at(-1).draw();
  }

  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (document.body.clientWidth !== width) views.forEach((view) => view.draw());
    width = document.body.clientWidth;
  }).observe(document.body);
  addEventListener("scroll", () => showTooltip(""));
}

start();
