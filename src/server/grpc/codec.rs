//! tonic's Protobuf codec, with buffers that start small.
//!
//! By default each call allocates two of 8 KiB. Most messages are far smaller, and blocks of that
//! size miss the allocator's caches and make it return and fetch pages over and over.

use std::marker::PhantomData;

use prost::Message;
use tonic::codec::{BufferSettings, Codec};
use tonic_prost::{ProstDecoder, ProstEncoder};

/// A buffer starts at this size, and grows to fit a larger message.
const FIRST_BYTES: usize = 256;
/// A stream's ready messages are sent together up to this size, which is tonic's default.
const FRAME_BYTES: usize = 32 << 10;

/// The codec that `build.rs` gives to the generated servers in [`super::handlers`].
#[derive(Default)]
pub(crate) struct SmallBuffers<Out, In>(PhantomData<(Out, In)>);

impl<Out: Message + 'static, In: Message + Default + 'static> Codec for SmallBuffers<Out, In> {
    type Encode = Out;
    type Decode = In;
    type Encoder = ProstEncoder<Out>;
    type Decoder = ProstDecoder<In>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(BufferSettings::new(FIRST_BYTES, FRAME_BYTES))
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::new(BufferSettings::new(FIRST_BYTES, FRAME_BYTES))
    }
}
