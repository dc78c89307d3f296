//! Reading an agent's reply, and checking it.

use super::{Answer, Author, Run};
use crate::{
    agent::{Agent, Miss, MissKind},
    checks::Problems,
    config::Config,
    reply,
};

pub fn answer(
    run: &Run,
    config: &Config,
    agent: Agent,
    text: String,
    author: Author,
) -> Result<Answer, Miss> {
    if let Some(reason) = reply::abort_reason(&text) {
        return Err(MissKind::Sentinel.because(reason));
    }
    if reply::is_broken_json(&text) {
        return Err(MissKind::Flawed.because("its JSON is not valid"));
    }
    let (is_empty, problems) = match agent {
        Agent::Ti => (reply::Finding::read(&text).title.is_none(), Problems::default()),
        Agent::Hw => {
            let hooks = run.hooks_in(&text);
            (hooks.is_empty(), run.checker(config).hooks(&hooks, &text))
        }
        Agent::Cr => {
            let posts = run.posts_in(&text);
            (posts.is_empty(), run.checker(config).posts(&posts, &text))
        }
    };
    // An outside agent may have a layout that only the next one understands, but the last must
    // leave something to post.
    let is_last_chance = agent == Agent::Cr && run.hooks().is_empty();
    if is_empty
        && (author == Author::BuiltIn || is_last_chance)
        && run.scores_in(agent, &text).is_none()
    {
        let wanted = ["trend", "hooks", "posts"][agent as usize];
        return Err(MissKind::Flawed.because(format!("no {wanted} could be found in it")));
    }
    Ok(Answer { text, author, problems })
}
