export const figure = (amount: number): string => amount.toLocaleString('en');

export const counted = (amount: number, noun: string): string => `${figure(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const duration = (ms: number): string =>
  ms < 9500 ? `${(Math.max(0, ms) / 1000).toFixed(1)} s` : wholeSeconds(ms / 1000);

export function wholeSeconds(amount: number): string {
  const seconds = Math.max(0, Math.round(amount));
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function bytes(amount: number): string {
  const size = Math.abs(amount);
  if (size < 1024) return `${amount} B`;
  return size < 1024 ** 2 ? `${(amount / 1024).toFixed(1)} KB` : `${(amount / 1024 ** 2).toFixed(1)} MB`;
}

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** The time of day, with the date unless that is today. */
export function moment(iso: string): string {
  const date = new Date(iso);
  return (date.toDateString() === new Date().toDateString() ? CLOCK : CALENDAR).format(date);
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** "840 tokens", "1.25M tokens" */
export const tokens = (amount: number): string => `${COMPACT.format(amount)} token${amount === 1 ? '' : 's'}`;
