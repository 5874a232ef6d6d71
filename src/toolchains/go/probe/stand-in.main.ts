import { standIn } from '../../probes/stand-in.ts';
import { goTest } from './go-test.ts';

standIn(goTest);
