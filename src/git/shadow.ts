export { inSnapshotRepo as shadow, snapshotRepoConfig as shadowConfig } from './snapshot-repo.ts';
