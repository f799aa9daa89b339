//! The methods and messages that have a JSON form.

use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, MessageDescriptor, MethodDescriptor};

use crate::server::grpc::pb;

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    // The global pool has the well-known types, which the other files import.
    let mut pool = DescriptorPool::global();
    for files in [
        pb::DESCRIPTORS,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        tonic_types::pb::FILE_DESCRIPTOR_SET,
    ] {
        pool.decode_file_descriptor_set(files).expect("a build wrote them");
    }
    pool
});

/// The method that a path such as `/slided.v1.SolverService/Hint` names.
pub(super) fn method(path: &str) -> Option<MethodDescriptor> {
    let (service, name) = path.strip_prefix('/')?.split_once('/')?;
    POOL.get_service_by_name(service)?.methods().find(|method| method.name() == name)
}

pub(super) fn message(full_name: &str) -> Option<MessageDescriptor> {
    POOL.get_message_by_name(full_name)
}
