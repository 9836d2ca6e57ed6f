/* global createElement, createSelect, decodeData, DataTable, InteractiveFigure, Explorer, setPreferredColors */
"use strict";

// The tables, figures and explorers. Each has a container element and render(isPrinting).
const components = [];

// Renders the components that are not hidden or, for printing, all of them.
function renderComponents(isPrinting = false) {
  for (const component of components) {
    if (isPrinting || !component.container.closest(".unselected")) component.render(isPrinting);
  }
}

// Shows one of several elements at a time, each named by its data-title. Returns a function that selects by index.
function addSelector(parent, caption, elements) {
  const label = createSelect(caption, [...elements.map((element) => element.dataset.title), "All"], selectElement);
  function hideOthers(index) {
    elements.forEach((element, other) =>
      element.classList.toggle("unselected", index < elements.length && other !== index),
    );
    label.querySelector("select").selectedIndex = index;
  }
  function selectElement(index) {
    hideOthers(index);
    renderComponents();
  }
  parent.append(label);
  hideOthers(0);
  return selectElement;
}

// Adds the selector of data set, target and horizon, which a cell of the overview also sets.
function addGroupSelector(tables) {
  const groups = [...document.querySelectorAll(".group")];
  if (groups.length < 2) return;
  const selectGroup = addSelector(document.querySelector("#group-selector"), "Show", groups);
  const overview = tables.get(document.querySelector("#overview .table"));
  if (!overview) return;
  overview.decorateRow = (element, { groupIndex }) => {
    if (!(groupIndex in groups)) return;
    for (const cell of element.cells) {
      // One link of a row is enough for the keyboard.
      const link = createElement("a", { href: "#results", tabIndex: cell.cellIndex === 0 ? 0 : -1 }, cell.textContent);
      link.addEventListener("click", () => selectGroup(groupIndex));
      cell.replaceChildren(link);
    }
    element.title = `Show ${groups[groupIndex].dataset.title}`;
  };
}

function addTableSelectors() {
  const maxVisibleTableCount = 3;
  for (const section of document.querySelectorAll(".tables")) {
    const tables = [...section.querySelectorAll(".table")];
    if (tables.length <= maxVisibleTableCount) continue;
    const controls = createElement("div", { className: "controls" });
    tables[0].before(controls);
    addSelector(controls, "Table", tables);
  }
}

async function createComponents() {
  const containers = [...document.querySelectorAll("[data-json]")];
  const dataList = await Promise.all(containers.map(decodeData));
  const tables = new Map();
  containers.forEach((container, index) => {
    const data = dataList[index];
    if (container.matches(".table")) {
      tables.set(container, new DataTable(container, data));
      components.push(tables.get(container));
    } else if (container.matches(".explorer")) {
      components.push(new Explorer(container, data, tables.get(container.parentElement.querySelector(".table"))));
    } else {
      const figure = new InteractiveFigure(container, container.dataset.name);
      figure.setPanels(data.panels, data.columnCount);
      components.push(figure);
    }
  });
  return tables;
}

async function initializePage() {
  setPreferredColors(JSON.parse(document.body.dataset.labels) ?? []);
  addGroupSelector(await createComponents());
  addTableSelectors();
  renderComponents();
  addEventListener("beforeprint", () => renderComponents(true));
  addEventListener("afterprint", () => renderComponents());
  // A phone also resizes when its address bar hides, which must not redraw.
  let renderedWidth = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth === renderedWidth || matchMedia("print").matches) return;
    renderedWidth = innerWidth;
    renderComponents();
  });
  document.documentElement.classList.add("ready");
}

document.documentElement.classList.add("scripted");
addEventListener("DOMContentLoaded", initializePage);
