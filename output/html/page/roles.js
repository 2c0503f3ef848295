// Choosing between resources and allocations, which are never summed: the first lie in the second.
import {pressToggle, toggle} from './dom.js';

export class RolePicker {
  constructor(moreOptions, onChange) {
    const options = {resources: 'Resources', allocations: 'Allocations', ...moreOptions};
    this.picked = null;
    this.node = toggle('Objects', options, null, (role) => {
      this.picked = role;
      onChange();
    });
  }

  // Until the user picks, it is resources unless these stops have only allocations.
  roleFor(...stops) {
    const has = (role) => stops.some((stop) => stop && stop[role].count);
    const role =
      this.picked || (has('allocations') && !has('resources') ? 'allocations' : 'resources');
    pressToggle(this.node, role);
    return role;
  }
}
