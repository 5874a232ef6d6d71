import { standIn } from '../../probes/stand-in.ts';
import { cargoTest } from './cargo-test.ts';

standIn(cargoTest);
