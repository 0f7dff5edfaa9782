"""The sequencer, which draws each activity in turn and assembles the clip."""
