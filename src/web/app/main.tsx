import { render } from 'preact';
import { takeToken } from './api.ts';
import { App } from './app.tsx';
import './styles/base.css';
import './styles/controls.css';
import './styles/frame.css';
import './styles/run.css';
import './styles/timeline.css';
import './styles/figures.css';
import './styles/evidence.css';

takeToken();
// A new address for the same port differs only in its fragment, so the browser loads nothing.
addEventListener('hashchange', ({ oldURL }) => takeToken(new URL(oldURL).hash || undefined) && location.reload());
render(<App />, document.getElementById('app') as HTMLElement);
