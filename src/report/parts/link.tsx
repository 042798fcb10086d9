import { type ComponentType, createContext, type ReactNode, use } from "react";
import type { Phrase } from "../document.js";

export type LinkProps = { href: string; className?: string | undefined; children: ReactNode };

/** The dashboard supplies its router's link. A report has none, and shows the text alone. */
export const LinkContext = createContext<ComponentType<LinkProps> | undefined>(undefined);

export function Words({ text, link, tone }: Phrase): ReactNode {
  const Link = use(LinkContext);
  const className = tone && `badge ${tone}`;
  if (!Link || !link) return <span className={className}>{text}</span>;
  return (
    <Link href={link} className={className}>
      {text}
    </Link>
  );
}
