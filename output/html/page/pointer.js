// Tooltips, and pictures in which the reader points, clicks and drags.
import {el, fill} from './dom.js';

const DRAG_DISTANCE = 4; // Pixels. Less is a click.

let tip = null;

// Shows a tooltip beside a point of the window.
export function showTip(x, y, ...content) {
  if (!tip) document.body.append(tip = el('div', {id: 'tip', role: 'status'}));
  fill(tip, content).hidden = false;
  const {clientWidth, clientHeight} = document.documentElement;
  const left = x + 16 + tip.offsetWidth < clientWidth ? x + 16 : x - 16 - tip.offsetWidth;
  const top = y + 16 + tip.offsetHeight < clientHeight ? y + 16 : y - 16 - tip.offsetHeight;
  Object.assign(tip.style, {left: `${Math.max(0, left)}px`, top: `${Math.max(0, top)}px`});
}

export function hideTip() {
  if (tip) tip.hidden = true;
}

export function tipLine(label, value) {
  return el('div.pair', null, el('span', null, label), el('span', null, value));
}

// The handlers for a picture. `point` and `choose` get {x, y, from, event}, in pixels within the
// picture. `from` is where a drag began, or null.
export function pointerHandlers({point, choose, leave}) {
  let pressed = null;
  const read = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const x = event.clientX - box.left;
    const isDrag = pressed !== null && Math.abs(x - pressed) >= DRAG_DISTANCE;
    return {x, y: event.clientY - box.top, from: isDrag ? pressed : null, event};
  };
  const end = () => {
    pressed = null;
    hideTip();
    leave();
  };
  return {
    onpointerdown: (event) => {
      if (event.button) return;
      pressed = read(event).x;
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onpointermove: (event) => point(read(event)),
    onpointerup: (event) => {
      const chosen = pressed !== null && read(event);
      end();
      if (chosen) choose(chosen);
    },
    onpointercancel: end,
    onpointerleave: end,
  };
}
