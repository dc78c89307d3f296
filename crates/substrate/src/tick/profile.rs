//! What is constant about an engine.

use std::time::Duration;

/// The constant facts about an engine.
#[derive(Debug, Clone, Copy)]
pub struct Profile {
    pub(super) name: &'static str,
    pub(super) about: &'static str,
    pub(super) every: Duration,
    pub(super) longest_step: Duration,
    pub(super) config_template: &'static str,
    pub(super) path_keys: &'static [&'static str],
    pub(super) papers: bool,
    pub(super) writes_papers: bool,
    pub(super) roles: &'static [&'static str],
    pub(super) skill: Option<&'static str>,
}

impl Profile {
    /// `about` is one line for `--help`; `every` is the default interval between ticks.
    pub const fn new(name: &'static str, about: &'static str, every: Duration) -> Self {
        Self {
            name,
            about,
            every,
            longest_step: Duration::from_secs(10 * 60),
            config_template: "",
            path_keys: &[],
            papers: false,
            writes_papers: false,
            roles: &[],
            skill: None,
        }
    }

    /// The most that one step can take; ten minutes unless set.
    #[must_use]
    pub const fn longest_step(mut self, longest: Duration) -> Self {
        self.longest_step = longest;
        self
    }

    /// The engine's part of a new `config.toml`. Every line is blank or a comment, and each key
    /// stands on one line as `# dotted.key = value`, so that it works wherever it is uncommented.
    #[must_use]
    pub const fn config_template(mut self, template: &'static str) -> Self {
        self.config_template = template;
        self
    }

    /// Dotted keys that hold a path or a list of paths. They reach the engine absolute.
    #[must_use]
    pub const fn path_keys(mut self, keys: &'static [&'static str]) -> Self {
        self.path_keys = keys;
        self
    }

    /// Adds the keys `repo`, `branch`, `papers` and `barrier`.
    #[must_use]
    pub const fn papers(mut self) -> Self {
        self.papers = true;
        self
    }

    /// As [`Self::papers`], for the engine that commits them. It reads its own commits before
    /// they are pushed, and may be the one to start the branch.
    #[must_use]
    pub const fn writes_papers(mut self) -> Self {
        self.writes_papers = true;
        self.papers()
    }

    /// Adds the model keys, for these roles.
    #[must_use]
    pub const fn roles(mut self, roles: &'static [&'static str]) -> Self {
        self.roles = roles;
        self
    }

    /// Adds the command `skill`, which gives this `SKILL.md` to an agent.
    #[must_use]
    pub const fn skill(mut self, text: &'static str) -> Self {
        self.skill = Some(text);
        self
    }
}
