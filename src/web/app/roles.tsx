import type { RoleView } from '../server/run-view.ts';
import { Card } from './parts.tsx';

export function Roles({ roles }: { roles: RoleView[] }) {
  if (roles.length === 0) return null;
  return (
    <Card title="Who worked">
      <dl class="terms">
        {roles.map(({ role, workers }) => (
          <div key={role}>
            <dt>{role}</dt>
            {workers.map(({ agent, model }, at) => (
              <dd key={at}>
                <bdi>{agent}</bdi>
                {model && <small>{model}</small>}
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </Card>
  );
}
