with content as (

    select * from {{ ref('content_performance') }}

)

select
    platform,
    count(*) as pieces,
    sum(plays) as plays,
    count(*) filter (where published_at is null) as unpublished_pieces
from content
group by platform
