import * as v from "valibot";
import type { Event } from "../transcript/event.ts";

export const PARTS = ["record", "state"] as const;
export type Part = (typeof PARTS)[number];

/** What has been injected since the last boundary. */
export const Delivery = v.object({ compactions: v.number(), boundary: v.string(), given: v.array(v.string()) });
export type Delivery = v.InferOutput<typeof Delivery>;

const OPENING_TAG = /^<compact-plus part="(\w+)">$/gm;

/** Both hosts record what hooks inject, so this frame lets the transcript say what was delivered. */
export function framed(part: Part | "warning", text: string): string {
  return `<compact-plus part="${part}">\n${text}\n</compact-plus>`;
}

export function foldDelivery(delivery: Delivery, event: Event): void {
  if (event.kind === "boundary") {
    // A fork repeats the boundary that its parent's part ends with.
    if (event.id === "" || event.id !== delivery.boundary) delivery.compactions++;
    delivery.boundary = event.id;
    delivery.given = [];
  } else if (event.kind === "injected") {
    for (const [, part = ""] of event.rawText.matchAll(OPENING_TAG)) {
      if (!delivery.given.includes(part)) delivery.given.push(part);
    }
  }
}

export function owedParts({ compactions, given }: Delivery): Part[] {
  return compactions === 0 ? [] : PARTS.filter((part) => !given.includes(part));
}
