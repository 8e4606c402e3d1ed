// What sets the one-message cores apart. variants.json lists the combinations that are tested.
  parameter  int Family      = 512,  // Or 256, or 1.
  parameter  int Unroll      = 1,    // The rounds in each cycle.
  parameter  int Precomputed = 0,    // K + W is summed in the cycle before its round.
  parameter  int Folded      = 0,    // The last round adds the chaining value, which saves a cycle.
  parameter  int Tree        = 0,    // The round has its own tree of carry-save adders,
  parameter  int Counters    = 0,    // with 5-to-3 counters in it,
  parameter  int Fused       = 0,    // or with a and e left in carry-save form.
  localparam int Word        = Family == 512 ? 64 : 32,
  localparam int StateWords  = Family == 1 ? 5 : 8
