// Turns each .comparison, a list of images, into a stage that flips, zooms and pans.
"use strict";

const legend = {
  "#ff00ff": "new NaN", "#00ffff": "new Inf", "#3cdc5a": "no longer NaN or Inf", "#ffffff": "hole",
  "#4682ff": "new hit", "#ff3c32": "wrong colour", "#ffd60a": "across an edge",
};
const dragThreshold = 4;

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const probe = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

function colorAt(image, x, y) {
  if (x < 0 || y < 0 || x >= image.naturalWidth || y >= image.naturalHeight) return null;
  probe.drawImage(image, x, y, 1, 1, 0, 0, 1, 1);
  return probe.getImageData(0, 0, 1, 1).data.slice(0, 3).join(" ");
}

class Comparison {
  constructor(root) {
    this.images = [...root.querySelectorAll("img")];
    this.pictures = this.images.filter((image) => image.alt !== "difference");
    this.worst = { x: Number(root.dataset.x), y: Number(root.dataset.y) };
    this.addToolbar(root);
    this.stage = add(root, "div", { className: "stage", tabIndex: 0 });
    this.stage.append(...this.images);
    this.marker = add(this.stage, "div", { className: "marker" });
    this.readout = add(root, "p", { className: "readout" });
    this.key = add(root, "div", { className: "legend" });
    for (const [color, meaning] of Object.entries(legend)) {
      const entry = add(this.key, "span");
      add(entry, "i").style.background = color;
      entry.append(meaning);
    }
    this.listen(root);
    this.show(this.images.at(-1));
    this.fit();
  }

  addToolbar(root) {
    const toolbar = add(root, "div", { className: "toolbar" });
    const button = (textContent, title, onclick, className = "") =>
      add(toolbar, "button", { textContent, title, onclick, className });
    this.tabs = this.images.map((image) => button(image.alt, "", () => this.show(image)));
    if (this.pictures.length > 1) button("flip", "Or click the image, or press F", () => this.flip(), "gap");
    button("+", "Or Ctrl and the wheel", () => this.zoom(2), "gap");
    button("\u2212", "Or Ctrl and the wheel", () => this.zoom(0.5));
    button("fit", "Or press 0", () => this.fit());
    if (this.worst.x >= 0) button("first bad pixel", "", () => this.closeUp());
    this.scaleLabel = add(toolbar, "output");
  }

  listen(root) {
    const stage = this.stage;
    let press = null;
    stage.onpointerdown = (event) => {
      press = { x: event.offsetX, y: event.offsetY, left: this.left, top: this.top, dragged: false };
      stage.setPointerCapture(event.pointerId);
    };
    stage.onpointermove = (event) => {
      if (press) {
        const dx = event.offsetX - press.x, dy = event.offsetY - press.y;
        press.dragged ||= Math.hypot(dx, dy) > dragThreshold;
        if (press.dragged) this.place(this.scale, press.left + dx, press.top + dy);
      }
      this.describe(Math.floor((event.offsetX - this.left) / this.scale),
                    Math.floor((event.offsetY - this.top) / this.scale));
    };
    stage.onpointerup = () => {
      if (press && !press.dragged) this.flip();
      press = null;
    };
    stage.onwheel = (event) => {
      // A plain wheel scrolls the page, until the stage has been clicked.
      if (!event.ctrlKey && document.activeElement !== stage) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX, event.offsetY);
    };
    root.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey) return;
      if (event.key === "f") this.flip();
      if (event.key === "+" || event.key === "=") this.zoom(2);
      if (event.key === "-") this.zoom(0.5);
      if (event.key === "0") this.fit();
    };
  }

  show(chosen) {
    this.shown = chosen;
    this.images.forEach((image, i) => {
      image.hidden = image !== chosen;
      this.tabs[i].setAttribute("aria-pressed", image === chosen);
    });
    this.key.style.visibility = chosen.alt === "difference" ? "visible" : "hidden";
  }

  flip() {
    this.show(this.shown === this.pictures[0] ? this.pictures.at(-1) : this.pictures[0]);
  }

  place(scale, left, top) {
    Object.assign(this, { scale, left, top });
    const put = (element, x, y, width, height) => Object.assign(element.style, {
      left: `${left + x * scale}px`, top: `${top + y * scale}px`,
      width: `${width * scale}px`, height: `${height * scale}px`,
    });
    for (const image of this.images) put(image, 0, 0, image.naturalWidth, image.naturalHeight);
    put(this.marker, this.worst.x, this.worst.y, 1, 1);
    this.marker.hidden = this.worst.x < 0 || scale < 8;
    this.scaleLabel.value = `${Math.round(scale * 100)}%`;
  }

  centre(scale, x, y) {
    this.place(scale, Math.round(this.stage.clientWidth / 2 - x * scale),
               Math.round(this.stage.clientHeight / 2 - y * scale));
  }

  fit() {
    const width = Math.max(...this.images.map((image) => image.naturalWidth));
    const height = Math.max(...this.images.map((image) => image.naturalHeight));
    const scale = Math.min(this.stage.clientWidth / width, this.stage.clientHeight / height);
    this.centre(scale > 1 ? Math.floor(scale) : scale, width / 2, height / 2);
  }

  closeUp() {
    this.centre(24, this.worst.x + 0.5, this.worst.y + 0.5);
    this.describe(this.worst.x, this.worst.y);
  }

  zoom(factor, x = this.stage.clientWidth / 2, y = this.stage.clientHeight / 2) {
    const scale = Math.min(128, Math.max(0.02, this.scale * factor));
    const growth = scale / this.scale;
    this.place(scale, x - (x - this.left) * growth, y - (y - this.top) * growth);
  }

  describe(x, y) {
    const colors = this.pictures.map((image) => [image.alt, colorAt(image, x, y)]);
    const parts = colors.filter(([, color]) => color).map((pair) => pair.join(" "));
    this.readout.textContent = parts.length ? [`pixel ${x},${y}`, ...parts].join("     ") : "";
  }
}

addEventListener("load", () => {
  for (const root of document.querySelectorAll(".comparison")) new Comparison(root);
});
