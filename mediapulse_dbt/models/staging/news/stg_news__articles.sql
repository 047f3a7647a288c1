with source as (

    select * from {{ source('news', 'articles') }}

)

select
    article_id,
    title,
    author_id,
    category,
    status,
    word_count,
    published_at,
    updated_at
from source
