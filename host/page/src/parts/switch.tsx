type Props<T> = { label: string; choices: Record<string, T>; value: T; onChange: (value: T) => void };

export function Switch<T>({ label, choices, value, onChange }: Props<T>) {
  return (
    <fieldset class="switch" aria-label={label}>
      {Object.entries(choices).map(([name, choice]) => (
        <button type="button" key={name} aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}
