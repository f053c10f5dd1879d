//! Reads a column of strings as indices into its dictionary.
//!
//! The library counts a reference for every string that it hands out, which costs more than all the rest
//! of a row. So it is shown a dictionary of the numbers 0, 1, 2 … in place of the real one.

use std::sync::{Arc, OnceLock};

use groundswell_core::Texts;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::Int32Type;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescPtr;

pub(super) struct IndexReader {
    /// Fails at the first page that does not use the dictionary.
    pub indices: ColumnReaderImpl<Int32Type>,
    pub texts: Arc<OnceLock<Arc<Texts>>>,
}

impl IndexReader {
    pub fn new(column: ColumnDescPtr, pages: Box<dyn PageReader>) -> Self {
        let texts = Arc::new(OnceLock::new());
        Self {
            indices: ColumnReaderImpl::new(column, Box::new(IndexPages { pages, texts: texts.clone() })),
            texts,
        }
    }
}

struct IndexPages {
    pages: Box<dyn PageReader>,
    texts: Arc<OnceLock<Arc<Texts>>>,
}

impl PageReader for IndexPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let no_dictionary = || ParquetError::General("the column does not keep to a dictionary".to_owned());
        match self.pages.get_next_page()? {
            Some(Page::DictionaryPage { buf, num_values, encoding, is_sorted }) => {
                self.texts
                    .set(texts(&buf, num_values).ok_or_else(no_dictionary)?.into())
                    .map_err(|_| no_dictionary())?;
                let buf = (0..num_values).flat_map(u32::to_le_bytes).collect();
                Ok(Some(Page::DictionaryPage { buf, num_values, encoding, is_sorted }))
            }
            Some(page)
                if !matches!(page.encoding(), Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY) =>
            {
                Err(no_dictionary())
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for IndexPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// The strings of a dictionary page, trimmed, and then an empty one for null. In the page each follows its length.
fn texts(mut page: &[u8], count: u32) -> Option<Texts> {
    let mut texts = Texts::default();
    for _ in 0..count {
        let (length, rest) = page.split_first_chunk()?;
        let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        texts.push_bytes(text.trim_ascii());
        page = rest;
    }
    texts.push("");
    Some(texts)
}
