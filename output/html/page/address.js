// What the page shows, kept after the # of its address, so that a link or a reload shows the same.

// Browsers ignore a page that changes its address too often, as a held key would.
const ADDRESS_DELAY = 100; // Milliseconds.

class Address {
  constructor() {
    this.read();
  }

  read() {
    clearTimeout(this.timer);
    this.timer = null;
    this.values = new URLSearchParams(location.hash.slice(1));
  }

  // Null if it is not set.
  get(key) {
    return this.values.get(key);
  }

  // Null removes a key.
  set(values) {
    for (const [key, value] of Object.entries(values)) {
      if (value === null) this.values.delete(key);
      else this.values.set(key, value);
    }
    if (!this.timer) this.timer = setTimeout(() => this.write(), ADDRESS_DELAY);
  }

  write() {
    const text = String(this.values);
    window.history.replaceState(null, '', location.href.split('#')[0] + (text && `#${text}`));
    this.read();
  }

  // Starts afresh with these values, in a step that Back undoes.
  go(values) {
    this.write();
    window.history.pushState(null, '', `#${new URLSearchParams(values)}`);
    this.read();
  }
}

export const address = new Address();
