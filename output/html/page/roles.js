// Choosing between resources and allocations, which are never summed: the first lie in the second.
import {address} from './address.js';
import {pressToggle, toggle} from './dom.js';

export class RolePicker {
  // The address has the user's pick under `key`.
  constructor(key, moreOptions, onChange) {
    const options = {resources: 'Resources', allocations: 'Allocations', ...moreOptions};
    this.key = key;
    this.roles = Object.keys(options);
    this.node = toggle('Objects', options, null, (role) => {
      address.set({[key]: role});
      onChange();
    });
  }

  // Until the user picks, it is the first that any of these stops has.
  roleFor(stops) {
    const role = this.roles.find((one) => one === address.get(this.key)) ||
      this.roles.find((one) => stops.some((stop) => stop[one].count)) || this.roles[0];
    pressToggle(this.node, role);
    return role;
  }
}
