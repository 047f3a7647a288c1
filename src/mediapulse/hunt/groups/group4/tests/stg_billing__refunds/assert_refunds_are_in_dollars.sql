-- Each refund in dollars, times 100, is the source's amount in cents.

select sent.refund_id
from {{ source('billing', 'refunds') }} as sent
left join {{ ref('stg_billing__refunds') }} as staged on sent.refund_id = staged.refund_id
where staged.amount * 100 is distinct from sent.amount
