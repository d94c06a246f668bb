/** The argument of the function that script/page_code.py wraps these scripts in. */
declare const settings: {
  /** A pattern for the hosts that a flow may visit. */
  hosts: string;
  /** Patterns for the errors and requests to leave out. */
  ignore: string[];
  /** `timeouts.step`. */
  stepMs?: number;
  discovering?: boolean;
};

/** The patterns that hold where whole words start and end, from spec/shared.json. */
declare const WORD_EDGES: [string, string];

/** What a console message begins with when it only tells of a copied text, from spec/shared.json. */
declare const CLIPBOARD_MARK: string;
