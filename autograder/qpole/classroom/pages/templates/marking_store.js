"use strict";

/** A marker's work, kept in the browser. Each value has its own key, so two tabs cannot clash. */
class Store {
  constructor(names, onFailure) {
    this.prefix = JSON.stringify(["qpole", ...names]);
    this.values = new Map();
    this.onFailure = onFailure;
    this.guarded(() => Object.keys(localStorage).forEach((key) => this.read(key)));
  }

  /** Take over one stored value. Returns whether it was ours. */
  read(key) {
    if (!key?.startsWith(this.prefix)) return false;
    const name = key.slice(this.prefix.length);
    const text = localStorage.getItem(key);
    if (text === null) this.values.delete(name);
    else this.values.set(name, JSON.parse(text));
    return true;
  }

  get(name) {
    return this.values.get(name);
  }

  set(name, value) {
    this.values.set(name, value);
    this.guarded(() => localStorage.setItem(this.prefix + name, JSON.stringify(value)));
  }

  delete(name) {
    this.values.delete(name);
    this.guarded(() => localStorage.removeItem(this.prefix + name));
  }

  /** Confirmed marks and drafts, those from earlier copies of the page included. */
  marks() {
    return [...this.values.values()].filter((value) => value.answer !== undefined);
  }

  guarded(action) {
    try {
      action();
    } catch {
      this.onFailure();
    }
  }
}

function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(content, null, 1)]));
  link.download = name;
  link.click();
}
