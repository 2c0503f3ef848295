// All that the reader has chosen is kept after the # of the page's address, so that a link or a
// reload shows the same. Controls only change the address, and views only follow it.

// Browsers ignore a page that changes its address too often, as a held key would.
const ADDRESS_DELAY = 100; // Milliseconds.

// The changes that remove these keys.
export function withoutKeys(keys) {
  return Object.fromEntries(keys.map((key) => [key, null]));
}

class Address {
  constructor() {
    this.values = new URLSearchParams(location.hash.slice(1));
    this.watchers = [];
    this.timer = null;
    addEventListener('popstate', () => {
      this.cancelWrite();
      this.adopt(new URLSearchParams(location.hash.slice(1)));
    });
  }

  // Null if it is not set.
  get(key) {
    return this.values.get(key);
  }

  // Calls `show` now, and whenever one of the keys changes.
  watch(keys, show) {
    this.watchers.push({keys, show});
    show();
  }

  // When the reader changes one of the keys, `dependent` is removed.
  tie(dependent, keys) {
    this.watchers.push({keys, dependent});
  }

  // Returns a function that ends all watching that begins from now on.
  scope() {
    const count = this.watchers.length;
    return () => this.watchers.splice(count);
  }

  // Null removes a key.
  set(changes) {
    this.adopt(this.changed(changes));
    if (!this.timer) this.timer = setTimeout(() => this.write('replaceState'), ADDRESS_DELAY);
  }

  // The same, in a step that Back undoes.
  go(changes) {
    this.follow(`#${this.changed(changes)}`);
  }

  // A link that makes these changes, and drops all other keys but the `kept` ones.
  linkTo(changes, kept) {
    const dropped = [...this.values.keys()].filter((key) => !kept.includes(key));
    return `#${this.changed({...withoutKeys(dropped), ...changes})}`;
  }

  follow(link) {
    this.write('replaceState');
    this.adopt(new URLSearchParams(link.slice(1)));
    this.write('pushState');
  }

  changed(changes) {
    const values = new URLSearchParams(this.values);
    for (const [key, value] of Object.entries(changes)) {
      if (value === null) values.delete(key);
      else values.set(key, value);
    }
    for (const {keys, dependent} of this.watchers) {
      if (dependent && !(dependent in changes) && this.differs(values, keys)) {
        values.delete(dependent);
      }
    }
    return values;
  }

  differs(values, keys) {
    return keys.some((key) => values.get(key) !== this.get(key));
  }

  adopt(values) {
    const before = this.values;
    this.values = values;
    for (const {keys, show} of this.watchers) {
      if (show && this.differs(before, keys)) show();
    }
  }

  cancelWrite() {
    clearTimeout(this.timer);
    this.timer = null;
  }

  write(method) {
    const text = String(this.values).replace(/%3A/g, ':').replace(/%2C/g, ',');
    this.cancelWrite();
    window.history[method](null, '', location.href.split('#')[0] + (text && `#${text}`));
  }
}

export const address = new Address();
