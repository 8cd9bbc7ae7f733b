/** The tag around a manual save in the agent's reply. A reply needs no tool and no write access. */
export const SAVE_TAG = "compact-plus-save";
