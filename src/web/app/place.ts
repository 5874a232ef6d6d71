// Coming back to a view finds it as it was left: scrolled, filtered and unfolded.
import { useLayoutEffect, useState } from 'preact/hooks';

const kept = new Map<string, unknown>();
const places = new Map<string, { top: number; link: string | null }>();

/** Like `useState`, but the value outlasts its component. */
export function useKept<T>(key: string, initial: T): [T, (value: T) => void] {
  const [, changed] = useState({});
  const keep = (value: T) => {
    kept.set(key, value);
    changed({});
  };
  return [kept.has(key) ? (kept.get(key) as T) : initial, keep];
}

let shown = '';

/** Call it when the address has changed, and before the next view is drawn. */
export function leavePlace(): void {
  places.set(shown, { top: scrollY, link: document.querySelector('main a:focus')?.getAttribute('href') ?? null });
}

/** Returns to where the user left the view, once it has loaded enough, unless they move first. */
export function usePlace(view: string): void {
  useLayoutEffect(() => {
    shown = view;
    history.scrollRestoration = 'manual';
    const { top = 0, link = null } = places.get(view) ?? {};
    const over = new AbortController();
    const { signal } = over;
    const restore = () => {
      scrollTo(0, top);
      // Focus follows a link that went away with its view. One that stayed, as in the sidebar, keeps it.
      const main = document.querySelector('main');
      const used = link && main?.querySelector<HTMLElement>(`a[href="${CSS.escape(link)}"]:not([tabindex])`);
      const isAdrift = document.activeElement === document.body || document.activeElement === main;
      if (isAdrift && places.size > 0) (used || main)?.focus({ preventScroll: true });
      if (scrollY >= top - 1 && (used || !link)) growth.disconnect();
    };
    // A part that loads late was there when the user left, so the browser must not make up for it by scrolling.
    const { style } = document.documentElement;
    if (top > 0) style.overflowAnchor = 'none';
    const letGo = () => {
      growth.disconnect();
      style.overflowAnchor = '';
    };
    const growth = new ResizeObserver(restore);
    growth.observe(document.body);
    restore();
    for (const move of ['wheel', 'touchstart', 'keydown', 'pointerdown']) {
      addEventListener(move, letGo, { signal });
    }
    return () => {
      over.abort();
      letGo();
    };
  }, [view]);
}
