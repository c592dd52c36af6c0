//! The standard reflection service. tonic-reflection ends the stream at an unknown name, and sends
//! no imports.

use futures_util::StreamExt;
use prost_reflect::FileDescriptor;
use tonic::codegen::BoxStream;
use tonic::{Code, Request, Response, Status, Streaming};
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::server_reflection_server::ServerReflection;
use tonic_reflection::pb::v1::{
    ErrorResponse, ExtensionNumberResponse, FileDescriptorResponse, ListServiceResponse,
    ServerReflectionRequest, ServerReflectionResponse, ServiceResponse,
};

use super::descriptors::POOL;

pub(crate) struct Reflection;

#[tonic::async_trait]
impl ServerReflection for Reflection {
    type ServerReflectionInfoStream = BoxStream<ServerReflectionResponse>;

    async fn server_reflection_info(
        &self,
        requests: Request<Streaming<ServerReflectionRequest>>,
    ) -> Result<Response<Self::ServerReflectionInfoStream>, Status> {
        Ok(Response::new(Box::pin(requests.into_inner().map(|request| respond(request?)))))
    }
}

fn respond(request: ServerReflectionRequest) -> Result<ServerReflectionResponse, Status> {
    let Some(question) = &request.message_request else {
        return Err(Status::invalid_argument("the request has no message_request"));
    };
    let error_message = "the server knows no such file, symbol or extension".into();
    let unknown = ErrorResponse { error_code: Code::NotFound.into(), error_message };
    Ok(ServerReflectionResponse {
        message_response: Some(answer(question).unwrap_or(MessageResponse::ErrorResponse(unknown))),
        valid_host: request.host.clone(),
        original_request: Some(request),
    })
}

fn answer(question: &MessageRequest) -> Option<MessageResponse> {
    match question {
        MessageRequest::FileByFilename(name) => POOL.get_file_by_name(name).map(with_imports),
        MessageRequest::FileContainingSymbol(name) => file_of(name).map(with_imports),
        // None of these protos declares an extension.
        MessageRequest::FileContainingExtension(_) => None,
        MessageRequest::AllExtensionNumbersOfType(name) => {
            let base_type_name = POOL.get_message_by_name(name)?.full_name().into();
            let numbers = ExtensionNumberResponse { base_type_name, extension_number: Vec::new() };
            Some(MessageResponse::AllExtensionNumbersResponse(numbers))
        }
        MessageRequest::ListServices(_) => {
            let names = POOL.services().map(|service| service.full_name().into());
            let service = names.map(|name| ServiceResponse { name }).collect();
            Some(MessageResponse::ListServicesResponse(ListServiceResponse { service }))
        }
    }
}

/// The file that declares a type or a service, or a member of one.
fn file_of(symbol: &str) -> Option<FileDescriptor> {
    let (scope, member) = symbol.rsplit_once('.')?;
    let of_service = POOL.services().find(|service| {
        service.full_name() == symbol
            || service.methods().any(|method| method.full_name() == symbol)
    });
    let of_message = POOL.get_message_by_name(symbol).or_else(|| {
        POOL.get_message_by_name(scope).filter(|message| {
            message.get_field_by_name(member).is_some()
                || message.oneofs().any(|oneof| oneof.name() == member)
        })
    });
    // A value's full name leaves out its enum's, but clients ask both ways.
    let of_enum = POOL.all_enums().find(|choices| {
        let is_asked = |value: prost_reflect::EnumValueDescriptor| {
            value.full_name() == symbol || choices.full_name() == scope
        };
        choices.full_name() == symbol || choices.get_value_by_name(member).is_some_and(is_asked)
    });
    (of_service.map(|service| service.parent_file()))
        .or(of_message.map(|message| message.parent_file()))
        .or(of_enum.map(|choices| choices.parent_file()))
}

/// A file, and then all that it imports, directly or not.
fn with_imports(file: FileDescriptor) -> MessageResponse {
    let mut files = vec![file];
    for visited in 0.. {
        let Some(file) = files.get(visited) else { break };
        let new: Vec<_> = file.dependencies().filter(|import| !files.contains(import)).collect();
        files.extend(new);
    }
    let file_descriptor_proto = files.iter().map(FileDescriptor::encode_to_vec).collect();
    MessageResponse::FileDescriptorResponse(FileDescriptorResponse { file_descriptor_proto })
}
