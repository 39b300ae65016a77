//! The native library behind the Java front ends and the agent.

mod agent;
mod job;
mod strings;
