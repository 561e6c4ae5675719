import type { ErrorData } from '@cloudtick/kernel';
import { useSignal } from '@preact/signals';
import { useRef } from 'preact/hooks';
import { Icon, IconButton } from '../parts/icon.tsx';
import { Field, FieldFault } from './field.tsx';
import { type Block, isBlock, isGroup, labelOf, type Path, policyOf, type Shape, shapeFor } from './schema.ts';

/** An empty block with no more fields than this shows them all. */
const FEW_FIELDS = 4;
const MOST_ITEMS_DRAWN = 12;

export interface GroupProps {
  shape: Shape;
  value: unknown;
  path: Path;
  error?: ErrorData;
  /** Undefined removes the key. */
  onChange(path: Path, value: unknown): void;
}

const keyOf = (error: ErrorData | undefined) => (error?.kind === 'input' && error.key) || '';
const isWithin = (key: string, path: Path) => `${key}.`.startsWith(`${path.join('.')}.`);

/** The form of a block of keys. Those in use come first, and the rest are one click away. */
export function Fields({ shape, value, path, error, onChange }: GroupProps) {
  const showsAll = useSignal(false);
  const block = isBlock(value) ? value : {};
  const policy = policyOf(shape, block);
  const all = Object.entries({ ...shape.properties, ...policy?.own.properties })
    .filter(([, child]) => child.const === undefined)
    .map(([key, child]) => ({ key, child: shapeFor(child, block[key]), at: [...path, key] }));
  const required = [...(shape.required ?? []), ...(policy?.own.required ?? [])];
  const leaves = all.filter(({ child }) => !isGroup(child));
  // A field stays once it has been seen, or it would vanish as it is emptied.
  const seen = useRef(new Set<string>()).current;
  const ownKeys = Object.keys(policy?.own.properties ?? {}).slice(0, FEW_FIELDS - 1);
  const isBlank = all.every(({ key }) => block[key] === undefined);
  for (const [place, { key, child, at }] of all.entries()) {
    const isLeading = !isGroup(child) && isBlank && (leaves.length <= FEW_FIELDS || place < 2);
    const isNeeded =
      required.includes(key) || ownKeys.includes(key) || key === policy?.key || isWithin(keyOf(error), at);
    if (block[key] !== undefined || isLeading || isNeeded) seen.add(key);
  }
  const shown = leaves.filter(({ key }) => showsAll.value || seen.has(key));
  const groups = all.filter(({ child }) => isGroup(child));
  const isOpen = (key: string) => block[key] !== undefined || required.includes(key);
  const isOwnFault =
    path.length > 0 && isWithin(keyOf(error), path) && !all.some(({ at }) => isWithin(keyOf(error), at));

  const change = (key: string, next: unknown) => {
    if (key !== policy?.key) return onChange([...path, key], next);
    // Another policy would refuse this one's settings.
    const kept: Block = { ...block, [key]: next };
    const known = { ...shape.properties, ...policyOf(shape, kept)?.own.properties };
    return onChange(path, Object.fromEntries(Object.entries(kept).filter(([name]) => name in known)));
  };
  const hidden = leaves.length - shown.length;
  const closed = groups.filter(({ key }) => !isOpen(key));
  return (
    <>
      {isOwnFault && error && <FieldFault error={error} />}
      <div class="fields">
        {shown.map(({ key, child, at }) => (
          <Field
            key={key}
            name={at.join('.')}
            label={labelOf(key)}
            shape={key === policy?.key ? { ...child, description: policy.own.description } : child}
            value={block[key]}
            isRequired={required.includes(key)}
            error={isWithin(keyOf(error), at) ? error : undefined}
            onChange={(next) => change(key, next)}
          />
        ))}
      </div>
      {hidden + closed.length > 0 && (
        <div class="additions">
          {hidden > 0 && (
            <button type="button" class="quiet" onClick={() => (showsAll.value = true)}>
              {hidden} more {hidden === 1 ? 'setting' : 'settings'}
            </button>
          )}
          {closed.map(({ key, child, at }) => (
            <button
              key={key}
              type="button"
              class="chip"
              title={child.description}
              onClick={() => onChange(at, child.items ? [{}] : {})}
            >
              <Icon name="plus" /> {labelOf(key)}
            </button>
          ))}
        </div>
      )}
      {groups
        .filter(({ key }) => isOpen(key))
        .map(({ key, child, at }) => {
          const props = { shape: child, value: block[key], path: at, error, onChange, label: labelOf(key) };
          return child.items ? (
            <List key={key} {...props} />
          ) : (
            <Group key={key} {...props} isRequired={required.includes(key)} />
          );
        })}
    </>
  );
}

function Group({ label, isRequired, ...props }: GroupProps & { label: string; isRequired?: boolean }) {
  return (
    <fieldset class={props.path.length <= (typeof props.path[1] === 'number' ? 2 : 1) ? 'card' : 'nested'}>
      <legend class="unseen">{label}</legend>
      <header>
        <h3>{label}</h3>
        {!isRequired && (
          <IconButton name="close" label={`Remove ${label}`} onClick={() => props.onChange(props.path, undefined)} />
        )}
      </header>
      <Fields {...props} />
    </fieldset>
  );
}

function List({ label, shape, value, path, error, onChange }: GroupProps & { label: string }) {
  const items: unknown[] = Array.isArray(value) ? value : [];
  const one = label.replace(/ies$/, 'y').replace(/s$/, '');
  const itemShape = shape.items as Shape;
  const fresh =
    itemShape.properties?.name?.default === undefined ? {} : { name: `${one.toLowerCase()}-${items.length + 1}` };
  const changeItem: GroupProps['onChange'] = (at, next) =>
    onChange(next === undefined && at.length === path.length + 1 && items.length === 1 ? path : at, next);
  return (
    <>
      {items.slice(0, MOST_ITEMS_DRAWN).map((item, at) => (
        <Group
          key={at}
          label={items.length > 1 ? `${one} ${at + 1}` : one}
          shape={itemShape}
          value={item}
          path={[...path, at]}
          error={error}
          onChange={changeItem}
        />
      ))}
      <div class="additions">
        {items.length > MOST_ITEMS_DRAWN && (
          <span class="faint">{items.length - MOST_ITEMS_DRAWN} more are in the YAML.</span>
        )}
        <button type="button" class="chip" onClick={() => onChange([...path, items.length], fresh)}>
          <Icon name="plus" /> Another {/^[A-Z]{2}/.test(one) ? one : one.toLowerCase()}
        </button>
      </div>
    </>
  );
}
