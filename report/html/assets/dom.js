/* exported createElement, createSVGElement, createButton, createSelect, decodeData */
"use strict";

// Children that are strings become text nodes, so users' text never becomes markup.
function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Attributes whose value is undefined are skipped.
function createSVGElement(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function createButton(text, className, handleClick) {
  const button = createElement("button", { type: "button", className }, text);
  button.addEventListener("click", handleClick);
  return button;
}

// Returns a label that holds a select. handleChange receives the selected index.
function createSelect(caption, optionTexts, handleChange) {
  const select = createElement("select", {}, ...optionTexts.map((text) => createElement("option", {}, text)));
  select.addEventListener("change", () => handleChange(select.selectedIndex));
  return createElement("label", { className: "select" }, createElement("span", {}, caption), select);
}

// Decodes an element's data-json attribute: JSON, compressed with gzip, in base64.
function decodeData(element) {
  const binary = atob(element.dataset.json);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}
