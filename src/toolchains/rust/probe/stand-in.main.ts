import { standIn } from '../../probes/stand-in.ts';
import { cargoTest } from './cargo-test.ts';
import { nextestRun } from './nextest.ts';

standIn((args) => cargoTest(args) ?? nextestRun(args));
