// The table of the kinds of span, by their letters. text/kinds.py explains its fields.

export const KINDS = JSON.parse(document.getElementById("kinds").textContent);
export const [OPENING, CLOSING] = [0, 1];

// The signs of one side that a span with this sign goes around.
export function innerSigns(sign, side) {
  const signed = Object.values(KINDS).filter(({ signs }) => signs);
  const { layer } = signed.find(({ signs }) => signs[side].includes(sign));
  return signed.map((kind) => (kind.layer > layer ? kind.signs[side] : "")).join("");
}
