//! How tenants share a backend, watched one step at a time.

mod support;

use bytes::Bytes;
use hashlane_engine::{Config, Engine, Error};
use hashlane_hashes::{Algorithm, Fault};
use support::{Stepper, begin, holds, pattern};

const ALGORITHM: Algorithm = Algorithm::SHA512_256;
const MIB: usize = 1 << 20;

fn as_new_tenant(engine: &Engine) -> Engine {
    engine.for_call(Some(engine.add_tenant()), true)
}

#[test]
fn one_message_gets_as_many_turns_as_another_tenants_eight() {
    let (backend, stepper) = Stepper::backend("device", 1);
    let engine = support::engine(vec![backend], 1);
    let busy = as_new_tenant(&engine);
    let modest = as_new_tenant(&engine);
    let _many = [(); 8].map(|()| begin(busy.hash(ALGORITHM, "", pattern(MIB))));
    stepper.entered();
    let message = pattern(MIB);
    let _one = begin(modest.hash(ALGORITHM, "", message.clone()));
    let turns = (0..40).filter(|_| holds(&stepper.next(), &message)).count();
    drop(stepper);
    assert!((19..=21).contains(&turns), "{turns}");
    assert!(!modest.take_activity().queue_wait.is_zero());
}

#[test]
fn a_tenant_that_fills_the_backlog_is_refused_and_another_is_not() {
    let (backend, stepper) = Stepper::backend("device", 1);
    let mut config = Config::new(vec![backend]);
    config.max_backlog_bytes = 3 * MIB;
    let engine = Engine::start(config).unwrap();
    let greedy = as_new_tenant(&engine);
    let modest = as_new_tenant(&engine);
    let mut early = greedy.open(ALGORITHM, "").unwrap();
    let _large = begin(greedy.hash(ALGORITHM, "", pattern(2 * MIB)));
    stepper.entered();
    let refused = greedy.open(ALGORITHM, "");
    assert!(matches!(refused, Err(Error::TenantOverloaded { .. })));
    let _past_the_limit = begin(early.write([pattern(4 * MIB)]));
    assert!(engine.backlog_bytes() > 3 * MIB);
    assert!(modest.open(ALGORITHM, "").is_ok());
    drop(stepper);
}

#[tokio::test]
async fn a_watched_call_learns_its_algorithms_backends_and_failovers() {
    let (first, stepper) = Stepper::backend("first", 1);
    let (second, _) = Stepper::backend("second", 1);
    let call = support::engine(vec![first, second], 1).for_call(None, true);
    stepper.end_step(Some(Fault::Hung));
    call.hash(ALGORITHM, "", Bytes::from("abc")).await.unwrap();
    let activity = call.take_activity();
    assert_eq!(
        (activity.algorithms, activity.backends),
        (vec![ALGORITHM], vec![0, 1])
    );
    let failover = &activity.failovers[0];
    assert_eq!(
        (call.backend_name(failover.from), failover.fault),
        ("first", Fault::Hung)
    );
}
