//! The daily budget stops a call before it is sent.

use std::time::Duration;

use super::{agreeable, asker, assert_result, spent};

#[test]
fn a_spent_budget_stops_before_the_call_and_the_next_day_goes_on() {
    // A call reserves about 300 tokens and uses 120, so four fit, two at a time at most.
    let model = agreeable();
    let limits = "max_output_tokens = 150\nbudget.tokens_per_day = 700";
    let sandbox =
        asker(&format!("{}{limits}\naspects = ['a', 'b', 'c', 'd', 'e']", model.config()));
    for _ in 0..2 {
        sandbox.tick().exits(75).says("budget is spent").says("budget.tokens_per_day");
        assert_eq!((model.count("judge"), spent(&sandbox)), (4, 480));
    }
    assert!(model.server().most_at_once() <= 2);
    assert_eq!(sandbox.events("waiting").len(), 1);
    sandbox.advance(Duration::from_secs(15 * 3600));
    assert_result(sandbox.tick(), "[7, 7, 7, 7, 7]");
    assert_eq!((model.count("judge"), spent(&sandbox)), (5, 120));
}

#[test]
fn a_request_larger_than_the_whole_budget_is_an_error() {
    let model = agreeable();
    let sandbox = asker(&format!("{}budget.tokens_per_day = 1000", model.config()));
    sandbox.tick().exits(1).says("more than the whole of `budget.tokens_per_day`");
    assert_eq!(model.count("judge"), 0);
}

#[test]
fn a_budget_in_dollars_needs_a_price_and_is_kept() {
    let model = agreeable();
    let limits = "api_key_env = 'K'\nmax_output_tokens = 30\nbudget.usd_per_day = 0.55\naspects = ['a', 'b', 'c']";
    let sandbox = asker(&format!("{}{limits}", model.config()));
    sandbox.secrets("K=mock-key-1");
    sandbox.tick().exits(1).says("the model has no price").says("openai:scripted");

    let price = "prices.scripted = { input = 0, output = 10000 }";
    sandbox.config(format!("{}{limits}\n{price}", model.config()));
    sandbox.tick().exits(75).says("$0.40 of $0.55 used, and the next call could cost $0.30");
    assert_eq!(model.count("judge"), 2);
    sandbox.run(&["status"]).says("$0.40 of $0.55");
}
