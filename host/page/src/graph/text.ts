// Measures a box's text as canvas.css sets it, so that no name is cut.

const FONTS = { name: "600 13px", caption: "11.5px" };

let ruler: { pen: CanvasRenderingContext2D | null; family: string } | undefined;

export function widthOf(text: string, kind: keyof typeof FONTS): number {
  ruler ??= {
    pen: document.createElement("canvas").getContext("2d"),
    family: getComputedStyle(document.documentElement).fontFamily,
  };
  if (!ruler.pen) return text.length * 9;
  ruler.pen.font = `${FONTS[kind]} ${ruler.family}`;
  return Math.ceil(ruler.pen.measureText(text).width) + 2;
}
