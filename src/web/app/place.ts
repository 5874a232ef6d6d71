// Coming back to a view finds it as it was left, also after a reload: scrolled, filtered and unfolded.
import { useLayoutEffect, useState } from 'preact/hooks';

interface Place {
  top: number;
  link: string | null;
}

const KEY = 'lh-places';
const stored = JSON.parse(sessionStorage.getItem(KEY) ?? '{}');
const kept = new Map<string, unknown>(stored.kept);
const places = new Map<string, Place>(stored.places);

/** Like `useState`, but the value outlasts its component. */
export function useKept<T>(key: string, initial: T): [T, (value: T) => void] {
  const [, changed] = useState({});
  const keep = (value: T) => {
    kept.set(key, value);
    changed({});
  };
  return [kept.has(key) ? (kept.get(key) as T) : initial, keep];
}

let shown = { view: '', page: '' };
/** How far down the screen the tabs were when a view was left, if they were on it. */
let tabsAt: number | undefined;

const tabsTop = (): number | undefined => document.querySelector('.tabs')?.getBoundingClientRect().top;

/** Call it when the address has changed, and before the next view is drawn. */
export function leavePlace(): void {
  places.set(shown.view, { top: scrollY, link: document.querySelector('main a:focus')?.getAttribute('href') ?? null });
  const top = tabsTop();
  tabsAt = top !== undefined && top >= 0 && top < innerHeight ? top : undefined;
  sessionStorage.setItem(KEY, JSON.stringify({ kept: [...kept], places: [...places] }));
}

addEventListener('pagehide', leavePlace);

/**
 * Returns to where the user left the view, once it has loaded enough, unless they move first. Between the tabs of one
 * `page`, the tabs stay under the finger.
 */
export function usePlace(view: string, page: string): void {
  useLayoutEffect(() => {
    const anchor = page === shown.page && !view.includes('/plan/') && scrollY > 0 ? tabsAt : undefined;
    shown = { view, page };
    history.scrollRestoration = 'manual';
    const { top: left = 0, link = null } = (anchor === undefined && places.get(view)) || {};
    const over = new AbortController();
    const { signal } = over;
    const restore = () => {
      const top = anchor === undefined ? left : scrollY + (tabsTop() ?? anchor) - anchor;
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
    if (left > 0) style.overflowAnchor = 'none';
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
