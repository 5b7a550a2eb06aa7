'use strict';

// Draws a map on a canvas, with pan, zoom and, in 3D, rotation. page_data.cc writes the maps.
class MapViewer {
  constructor(canvas, strokes) {
    this.canvas = canvas;
    this.strokes = strokes;
    this.layers = [];
    canvas.addEventListener('pointerdown', (event) => {
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
      this.pointer = event;
    });
    canvas.addEventListener('pointermove', (event) => {
      if (!event.buttons || !this.pointer) return;
      this.move(event.clientX - this.pointer.clientX, event.clientY - this.pointer.clientY,
                event.shiftKey || event.buttons !== 1);
      this.pointer = event;
    });
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      const box = canvas.getBoundingClientRect();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels / 500), event.clientX - box.left, event.clientY - box.top);
    }, {passive: false});
    canvas.addEventListener('keydown', (event) => this.press(event));
    canvas.addEventListener('dblclick', () => this.reset());
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    new ResizeObserver(() => this.map && this.reset(this.turn, this.rise)).observe(canvas);
  }

  // Coordinates arrive as steps from the point before, in units of the map's resolution.
  static unpack(steps, resolution) {
    const points = [];
    let [x, y, z] = [0, 0, 0];
    for (let i = 0; i < steps.length; i += 3) {
      points.push([x += steps[i], y += steps[i + 1], z += steps[i + 2]].map((v) => v * resolution));
    }
    return points;
  }

  // The points from first up to end, as lines that start anew at each break.
  static split(points, breaks, first, end) {
    const starts = [first, ...breaks.filter((point) => point > first && point < end), end];
    return starts.slice(1).map((stop, i) => points.slice(starts[i], stop));
  }

  // A layer is a stroke and its lines, each a list of points. The legend may hide it.
  show(map) {
    this.map = map;
    const points = MapViewer.unpack(map.points, map.resolution);
    const reference = MapViewer.unpack(map.reference, map.resolution);
    this.extent = points.concat(reference);
    const loops = map.loops.map(({kind, count, opacity, drawn}) => ({
      stroke: this.strokes.loops[kind], count, opacity,
      lines: drawn.map((ends) => ends.map((end) => points[end])),
    }));
    this.layers = [
      ...(reference.length ? [{
        stroke: this.strokes.reference,
        lines: MapViewer.split(reference, map.reference_breaks, 0, reference.length),
      }] : []),
      ...loops.filter((layer) => !layer.stroke.ends),
      ...map.paths.map(({stroke, count, first, end}) => ({
        stroke, count, lines: MapViewer.split(points, map.breaks, first, end),
      })),
      ...loops.filter((layer) => layer.stroke.ends),
    ];
    this.reset();
  }

  // Looks from the given angles, and fits the map to the canvas.
  reset(turn = this.map.turn, rise = this.map.rise) {
    Object.assign(this, {turn, rise, scale: 1, x: 0, y: 0});
    const project = this.projection();
    let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const [x, y] of this.extent.map(project)) {
      [left, right] = [Math.min(left, x), Math.max(right, x)];
      [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
    }
    const {clientWidth: width, clientHeight: height} = this.canvas;
    const fit = 0.84 * Math.min(width / (right - left), height / (bottom - top));
    this.scale = Number.isFinite(fit) ? fit : 1;
    this.x = (width - this.scale * (left + right)) / 2;
    this.y = (height - this.scale * (top + bottom)) / 2;
    this.draw();
  }

  projection() {
    const [c, s] = [Math.cos(this.turn), Math.sin(this.turn)];
    const [flat, tall] = [Math.sin(this.rise), Math.cos(this.rise)];
    return ([x, y, z]) => [this.x + this.scale * (c * x - s * y),
                           this.y - this.scale * (flat * (s * x + c * y) + tall * z)];
  }

  move(right, down, pan) {
    if (pan || this.map.dims === 2) {
      this.x += right;
      this.y += down;
    } else {
      this.turn += right / 160;
      this.rise = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.rise + down / 160));
    }
    this.draw();
  }

  // The point at (x, y) stays where it is.
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    this.scale *= factor;
    this.x = x + factor * (this.x - x);
    this.y = y + factor * (this.y - y);
    this.draw();
  }

  press(event) {
    const step = {ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20]};
    const factor = {'+': 1.25, '=': 1.25, '-': 0.8};
    if (step[event.key]) this.move(...step[event.key], event.shiftKey);
    else if (factor[event.key]) this.zoom(factor[event.key]);
    else return;
    event.preventDefault();
  }

  draw() {
    const {canvas} = this;
    if (!this.map || !canvas.clientWidth) return;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineCap = pen.lineJoin = 'round';
    const project = this.projection();
    for (const {stroke, lines, opacity = 1} of this.layers.filter((layer) => !layer.hidden)) {
      const paths = lines.filter((line) => line.length).map((line) => line.map(project));
      Object.assign(pen, {strokeStyle: stroke.colour, globalAlpha: opacity});
      MapViewer.trace(pen, paths, 1.25 * stroke.width, stroke.dashed ? [5, 4.5] : []);
      if (stroke.ends) MapViewer.trace(pen, paths.flat().map((end) => [end]), 6, []);
    }
    this.drawScaleBar(pen);
  }

  static trace(pen, paths, width, dashes) {
    pen.lineWidth = width;
    pen.setLineDash(dashes);
    pen.beginPath();
    for (const path of paths) {
      pen.moveTo(path[0][0] - 0.01, path[0][1]);  // So that a lone point leaves a dot.
      for (const [x, y] of path) pen.lineTo(x, y);
    }
    pen.stroke();
  }

  drawScaleBar(pen) {
    const metres = Number((90 / this.scale).toPrecision(1));
    const [left, right, y] = [20, 20 + metres * this.scale, this.canvas.clientHeight - 16];
    Object.assign(pen, {
      strokeStyle: '#5b6675', fillStyle: '#5b6675', globalAlpha: 1, font: '12px sans-serif',
    });
    MapViewer.trace(pen, [[[left, y - 5], [left, y], [right, y], [right, y - 5]]], 1, []);
    pen.fillText(`${metres} m`, right + 8, y + 1);
  }
}
