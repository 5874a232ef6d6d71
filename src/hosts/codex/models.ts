import type { Request } from './app-server.ts';

interface Listed {
  model: string;
  isDefault: boolean;
  supportedReasoningEfforts: { reasoningEffort: string }[];
}

export interface Catalogue {
  /** The reasoning efforts of each model that Codex knows. */
  efforts: Map<string, string[]>;
  /** The model of a session that names none. */
  usual: string | undefined;
}

export async function readCatalogue(request: Request): Promise<Catalogue> {
  const { data } = await request<{ data: Listed[] }>('model/list', { includeHidden: true, limit: 1000 });
  const effortsOf = (listed: Listed) => listed.supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort);
  return {
    efforts: new Map(data.map((listed) => [listed.model, effortsOf(listed)])),
    usual: data.find(({ isDefault }) => isDefault)?.model,
  };
}
