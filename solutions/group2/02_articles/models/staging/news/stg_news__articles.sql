with source as (

    select * from {{ source('news', 'articles') }}

),

numbered as (

    select
        *,
        row_number() over (partition by article_id order by updated_at desc) as recency
    from source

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
from numbered
where recency = 1
