// Sums, groups and searches over arrays.

export function sumOf(list, amountOf) {
  return list.reduce((sum, entry) => sum + amountOf(entry), 0);
}

// The first of those with the greatest amount. Undefined for an empty list.
export function greatest(list, amountOf) {
  return list.reduce((best, entry) => amountOf(entry) > amountOf(best) ? entry : best, list[0]);
}

// The index of the last of the greatest values.
export function lastOfGreatest(values) {
  return values.lastIndexOf(values.reduce((a, b) => Math.max(a, b)));
}

// A Map from each key to the list of those that have it.
export function groupBy(list, keyOf) {
  const groups = new Map();
  for (const entry of list) {
    const key = keyOf(entry);
    if (groups.has(key)) groups.get(key).push(entry);
    else groups.set(key, [entry]);
  }
  return groups;
}

// The last index from `first` to `last` whose value is at most `limit`, or else `first`. The values
// there rise.
export function lastAtMost(values, limit, first, last = values.length - 1) {
  let [low, high] = [first, last];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (values[middle] <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

// Sums amounts that each last over a run of indices.
export class RunningTotal {
  constructor(length) {
    this.changes = new Float64Array(length + 1);
  }

  add(from, length, amount) {
    this.changes[from] += amount;
    this.changes[from + length] -= amount;
  }

  totals() {
    let total = 0;
    return this.changes.subarray(0, -1).map((change) => total += change);
  }
}
