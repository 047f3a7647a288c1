with source as (

    select * from {{ source('news', 'page_views') }}

)

select
    view_id,
    article_id,
    user_id,
    viewed_at,
    referrer_source
from source
